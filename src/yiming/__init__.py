"""English place names into Chinese, and evaluation of translation systems.

>>> import yiming
>>> yiming.translate("Jackson Park Road")
'杰克逊公园路'

`dir(yiming)` lists the public names, and docs/python.md says which one does each command's work.
"""

import lazy_loader

# The names of `__init__.pyi` are imported on first use, so that `import yiming` is quick.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

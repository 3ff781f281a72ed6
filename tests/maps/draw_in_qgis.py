"""Open a GeoPackage as QGIS does, draw it, and print its layers and labels as JSON.

This runs under the system's Python, which has QGIS: python3 draw_in_qgis.py FILE PNG [SCALE]
"""

import json
import os
import sys
from statistics import median

from qgis import core
from qgis.PyQt.QtCore import QSize

application = core.QgsApplication([], False)
application.initQgis()
path, picture, *scale = sys.argv[1:]
found = core.QgsProviderRegistry.instance().querySublayers(
    path, core.Qgis.SublayerQueryFlag.ResolveGeometryType
)
options = core.QgsProviderSublayerDetails.LayerOptions(core.QgsCoordinateTransformContext())
layers = [layer for each in found if (layer := each.toLayer(options)).isSpatial()]

settings = core.QgsMapSettings()
settings.setLayers(layers)
settings.setDestinationCrs(core.QgsCoordinateReferenceSystem("EPSG:3857"))
settings.setEllipsoid("EPSG:7030")
settings.setOutputSize(QSize(1400, 1000))
settings.setOutputDpi(96)
settings.setExtent(settings.fullExtent().scaled(1.2))
if scale:
    points = [feature.geometry().boundingBox().center() for feature in layers[0].getFeatures()]
    middle = core.QgsPointXY(median(p.x() for p in points), median(p.y() for p in points))
    extent = settings.visibleExtent()
    extent.scale(
        float(scale[0]) / settings.scale(), settings.layerToMapCoordinates(layers[0], middle)
    )
    settings.setExtent(extent)
context = core.QgsExpressionContext()
context.appendScope(core.QgsExpressionContextUtils.mapSettingsScope(settings))
settings.setExpressionContext(context)
job = core.QgsMapRendererSequentialJob(settings)
job.start()
job.waitForFinished()
job.renderedImage().save(picture)
results = job.takeLabelingResults()
labels = results.labelsWithinRect(settings.visibleExtent())
report = {
    "layers": [
        [x.name(), core.QgsWkbTypes.geometryDisplayString(x.geometryType())] for x in layers
    ],
    "labels": [label.labelText for label in labels],
    "fonts": sorted({label.labelFont.family() for label in labels}),
    "errors": [error.message for error in job.errors()],
}
print(json.dumps(report), flush=True)
os._exit(0)  # QGIS may crash as it frees its layers.

"""An engine that is opened where it is first used, which may be on another machine."""

import os
import threading
import uuid
from pathlib import Path
from typing import Any

from yiming.engines.base import Engine
from yiming.engines.choice import Choice, choose_engine, kind_of_engine
from yiming.formats import fingerprint
from yiming.names.gazetteer import Gazetteer
from yiming.names.glossary import Glossary
from yiming.names.records import Place, Source
from yiming.parallel import Needs
from yiming.translator.compose import Composer

_NEEDS = {"rules": Needs.CORE, "compact": Needs.CORE, "served": Needs.MACHINE, "local": Needs.GPU}


class LazyEngine:
    """A language model is shown the names of `glossary` and `gazetteer` as examples.

    After a `first` engine, it is asked for the words that that one is less than `below` sure of.
    """

    def __init__(
        self,
        engine: str | Engine,
        base_url: str | None,
        whole_names: bool | None,
        gazetteer: Gazetteer,
        glossary: Glossary,
        first: "LazyEngine | None" = None,
        below: float = 0.0,
    ) -> None:
        self.name = engine.partition("?")[0] if isinstance(engine, str) else type(engine).__name__
        self._first, self._below = first, below
        self.needs = Needs.MACHINE
        self._identity = uuid.uuid4().hex  # Nothing says that another object would answer alike.
        if isinstance(engine, str):
            kind = kind_of_engine(engine, base_url)
            self.needs, self._identity = _NEEDS[kind], engine
            folder = engine.removeprefix("hf:")
            if kind == "served":
                base_url = base_url or os.environ.get("OPENAI_BASE_URL")
            elif engine != kind and Path(folder).is_dir():
                # A worker starts in another folder.
                engine = engine.removesuffix(folder) + str(Path(folder).resolve())
                self._identity = fingerprint([folder])
        self._engine, self._base_url, self._whole_names = engine, base_url, whole_names
        self._gazetteer, self._glossary = gazetteer, glossary
        self._composer: Composer | None = None
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        settings = self._engine, self._base_url, self._whole_names
        return LazyEngine, (*settings, self._gazetteer, self._glossary, self._first, self._below)

    @property
    def signature(self) -> str:
        return repr((self._identity, self._base_url, self._whole_names, self._glossary.entries))

    def opened(self) -> Composer:
        with self._lock:
            if self._composer is None:
                if isinstance(self._engine, str):
                    choice = choose_engine(self._engine, self._base_url, self._approved)
                else:
                    choice = Choice(self._engine)
                if self._whole_names is not None and choice.source is Source.MODEL:
                    choice = choice._replace(whole_names=self._whole_names)
                first = self._first.opened() if self._first else None
                self._composer = Composer(choice, self._gazetteer, first, self._below)
            return self._composer

    def _approved(self) -> list[tuple[Place, str]]:
        own = [(Place(e.name, e.category, e.country), e.name_zh) for e in self._glossary.entries]
        return [*own, *self._gazetteer.entries()]

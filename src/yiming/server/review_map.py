"""The map beside the queue, and the labels that a printed sheet of it would have."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from yiming.errors import InputError
from yiming.formats.files import AnyPath
from yiming.formats.provenance import extract_of
from yiming.geography import Ranking
from yiming.maps import SheetOptions
from yiming.maps.scene import Scene, scene_of
from yiming.names.records import Bounds, Translation
from yiming.review.session import Review


class MapOptions(NamedTuple):
    """The options of `yiming map` that decide what the map shows and which labels are printed.

    >>> MapOptions(SheetOptions(page="A2"), without=["business"]).sheet.page
    'A2'
    """

    sheet: SheetOptions = SheetOptions()
    bbox: Bounds | None = None
    only: Collection[str] = ()
    without: Collection[str] = ()
    backdrop: AnyPath | None = None


class ReviewMap:
    """`scene` is the map as the review opened, or None if no row has a position."""

    def __init__(self, review: Review, options: MapOptions) -> None:
        self._review, self._options = review, options
        self.scene: Scene | None = None
        if any(ref.bounds for ref in review.drafts.index.refs):
            self.scene = self._scene_of(*self.snapshot(), review.ranking)

    def snapshot(self) -> tuple[Sequence[Translation], Mapping[int, str]]:
        """The names and labels as they stand, for work that goes on while others decide."""
        drafts = self._review.drafts
        return list(drafts.current), drafts.matches.label_states()

    def printed(
        self, translations: Sequence[Translation], labels: Mapping[int, str], page: str | None
    ) -> set[int]:
        """The features that `yiming map` would label, on `page` or else on the options' own."""
        from yiming.maps.sheet import lay_out_sheet

        options = self._options.sheet._replace(page=page) if page else self._options.sheet
        sheet = lay_out_sheet(self._scene_of(translations, labels), options)
        return self._review.numbers(sheet.printed_rows())

    def _scene_of(
        self,
        translations: Sequence[Translation],
        labels: Mapping[int, str],
        ranking: Ranking | None = None,
    ) -> Scene:
        edition, options = self._review.edition, self._options
        if edition.positions is None:
            raise InputError(f"{edition.path} has no positions, so no map of it can be printed")
        return scene_of(
            edition.table,
            edition.places,
            edition.positions,
            translations,
            options.bbox,
            ranking=ranking,
            labels=labels,
            only=options.only,
            without=options.without,
            extract=Path(options.backdrop) if options.backdrop else extract_of(edition.table),
        )

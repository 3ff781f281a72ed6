"""What a reader wants to know of a feature: how prominent it is, where it is and what it is."""

from yiming.geography.attributes import aliases_of
from yiming.geography.localities import Locality, localities_of
from yiming.geography.prominence import Ranking, rank_places

__all__ = ["Locality", "Ranking", "aliases_of", "localities_of", "rank_places"]

"""Games that are written as cards and places, and whose observation, samples and chosen deals follow from those.

| File | Job |
| --- | --- |
| `kinds.py` | The places and counters that an author declares. |
| `plan.py`, `table.py` | Where they lie in the record, and who sees them. |
| `place.py` | What rules do with a place. |
| `notes.py`, `claims.py` | What seats remember of the cards that they cannot see. |
| `observation.py`, `sampling.py`, `resampling.py`, `named_deals.py` | The observation, samples and chosen deals. |
| `derive.py` | Puts all that into a spec. |
"""

"""What the providers that publish into the model's own query engine share.

Such a provider exposes rows, outside every mask and row rule. To build one:

- Subclass `settings.WarehouseCatalog` and `settings.WarehouseTarget`.
- In the constructor call `engine_url.locate`, and make `address` from what it returns.
- Set `shares_rows = True` (`abilities.SharesRows`), so that widening waits for consent.
- Make items from `shares.shares_of` and from nothing else. Give each member an item of its own,
  with `exposes_rows=True` and `mentions=member.mentions`. Retiring that item must end the sharing
  even where the rest of its product cannot be written or read.
- When a member's write fails and its live view shows more than the item does, take the view out of
  the share before answering: the store may have been lost, or the warehouse restored.
- In `owned()`, give each member the mentions of its table and of every column that its live view
  has. After a lost store, whatever is not mentioned there waits for consent.
- Put `statements.carrying(steps)` into each body, for `plan` to print.
- Set `landed` to a second provider class (`abilities.Lands`) made from `landed.landed_tables`.
"""

"""The networks that grokfilm trains, as plain torch modules."""

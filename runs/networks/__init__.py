"""The networks that a run can hold, behind the one interface that the analysis reads."""

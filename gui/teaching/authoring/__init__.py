"""The lesson editor: a step list, the live canvas and the fields of the selected step."""

"""The main window, which joins the panels to the state."""

"""How settings are declared, and read as typed options."""

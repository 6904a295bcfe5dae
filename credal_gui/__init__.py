"""The desktop window. It draws what `credal_engine` computes."""

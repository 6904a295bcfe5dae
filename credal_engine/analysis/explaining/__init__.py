"""Why a row got its answer, what would change it, and which rows to label next."""

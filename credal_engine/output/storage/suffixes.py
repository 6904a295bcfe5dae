"""How the names of saved files end. Importing this loads no library."""

MODEL_SUFFIX = ".credal"
PROJECT_SUFFIX = ".credalproj"

"""The filters of the window's file dialogs."""

from credal_engine.storage import model_file, project_file

_TABLE_PATTERNS = "*.csv *.tsv *.txt *.dat *.data *.xlsx *.arff"
TABLES = f"Tables ({_TABLE_PATTERNS})"
MODELS = f"Models (*{model_file.SUFFIX})"
PROJECTS = f"Projects (*{project_file.SUFFIX})"
ANY = f"Tables, projects and models ({_TABLE_PATTERNS} *{project_file.SUFFIX} *{model_file.SUFFIX})"
EXPORTS = ("CSV (*.csv)", "Excel workbook (*.xlsx)", "JSON Lines (*.jsonl)")
REPORTS = "Web page (*.html)"

"""The filters of the window's file dialogs."""

from credal_engine.output.storage.suffixes import MODEL_SUFFIX, PROJECT_SUFFIX

_TABLE_PATTERNS = (
    "*.csv *.tsv *.txt *.dat *.data *.xlsx *.xls *.arff *.parquet *.gz *.bz2 *.xz "
    "*.sav *.zsav *.dta *.sas7bdat"
)
TABLES = f"Tables ({_TABLE_PATTERNS})"
MODELS = f"Models (*{MODEL_SUFFIX})"
PROJECTS = f"Projects (*{PROJECT_SUFFIX})"
ANY = f"Tables, projects and models ({_TABLE_PATTERNS} *{PROJECT_SUFFIX} *{MODEL_SUFFIX})"
EXPORTS = (
    "CSV (*.csv)",
    "Excel workbook (*.xlsx)",
    "TSV (*.tsv)",
    "JSON Lines (*.jsonl)",
    "Parquet (*.parquet)",
    "Compressed CSV (*.csv.gz)",
)
REPORTS = "Web page (*.html)"

"""Whatever is done to a loss, model or project file, it works to the end or gives one line."""

import io
from contextlib import contextmanager

import pytest
from hypothesis import given
from hypothesis import strategies as st

from credal_engine import (
    InputError,
    Plan,
    Settings,
    cross_validate,
    load_model,
    prepare,
    read_table,
    save_model,
    train,
)
from credal_engine.credal.loss_file import read_loss
from credal_engine.data.io.writing import write_csv
from credal_engine.output.export import export_frames
from credal_engine.output.storage.archive import read_archive, write_archive
from credal_engine.output.storage.model_file import MODEL_FORMAT
from credal_engine.output.storage.project_file import (
    PROJECT_FORMAT,
    Project,
    load_project,
    save_project,
)
from tests.damage import edited_archive, seeded, spliced
from tests.support import SAMPLES

# NumPy warns when a damaged array of counts holds NaN.
pytestmark = pytest.mark.filterwarnings("ignore:invalid value:RuntimeWarning")

LOSS = b"cost,a,b,Total\na,0,1.5,2\nb,1,0,-3\nTotal,1e3,4,0\n"
LOSS_NOISE = st.text(',;\t\n" .-19eab%', max_size=4).map(str.encode)


@pytest.fixture(scope="module")
def dataset():
    return prepare(read_table(SAMPLES / "plant_clinic.csv"))


@pytest.fixture(scope="module", params=[{"tune": "u65"}, {"model": "tree"}], ids=str)
def model(request, dataset, tmp_path_factory):
    path = tmp_path_factory.mktemp("sound") / "m.credal"
    save_model(train(dataset, Settings(**request.param)), path)
    return path


@pytest.fixture(scope="module", params=[True, False], ids=["embedded", "linked"])
def project(request, dataset, tmp_path_factory):
    path, plan = tmp_path_factory.mktemp("sound") / "p.credalproj", Plan(folds=2)
    run = cross_validate(dataset, Settings(), plan)
    save_project(Project(dataset, Settings(), plan, (run,), 0), path, embed_data=request.param)
    return path


def any_damage(path):
    sound = path.read_bytes()
    return edited_archive(sound) | spliced(sound) | st.binary().map(b"PK".__add__)


@contextmanager
def one_line_if_refused():
    try:
        yield
    except InputError as error:
        assert len(str(error).splitlines()) == 1


def exported(predictions, settings):
    stream = io.BytesIO()
    write_csv(stream, export_frames(predictions, settings))
    return stream.getvalue().splitlines()


@seeded(200)
@given(content=st.binary() | spliced(LOSS) | spliced(LOSS, LOSS_NOISE))
def test_a_loss_file(tmp_path, content):
    classes = ("a", "b", "Total")
    (tmp_path / "loss.csv").write_bytes(content)
    with one_line_if_refused():
        assert read_loss(tmp_path / "loss.csv", classes).matrix(classes).shape == (3, 3)


@seeded(150)
@given(data=st.data())
def test_a_model_file(tmp_path, dataset, model, data):
    (tmp_path / "damaged").write_bytes(data.draw(any_damage(model)))
    with one_line_if_refused():
        predictor = load_model(tmp_path / "damaged")
        assert len(exported(predictor.predict(dataset.table), predictor.settings)) == 201


@seeded(80)
@given(data=st.data())
def test_a_project_file(tmp_path, project, data):
    (tmp_path / "damaged").write_bytes(data.draw(any_damage(project)))
    with one_line_if_refused():
        opened = load_project(tmp_path / "damaged")
        assert all(opened.dataset.class_counts(name) for name in opened.dataset.targets)
        assert all(len(exported(run.predictions, run.settings)) == 201 for run in opened.runs)


def test_a_tuned_setting_that_does_not_exist_is_damage(dataset, tmp_path):
    path = tmp_path / "m.credal"
    save_model(train(dataset, Settings(tune="u65")), path)
    with read_archive(path, MODEL_FORMAT) as (manifest, arrays):
        manifest["classifiers"][0]["choice"]["setting"] = 1
    write_archive(path, MODEL_FORMAT, manifest, arrays)
    with pytest.raises(InputError, match="the model file is damaged"):
        load_model(path)


def test_levels_that_do_not_cover_the_cells_are_damage(project, tmp_path):
    with read_archive(project, PROJECT_FORMAT) as (manifest, arrays):
        manifest["dataset"]["columns"][1]["levels"].pop()
    write_archive(tmp_path / "damaged", PROJECT_FORMAT, manifest, arrays)
    with pytest.raises(InputError, match="levels do not fit its cells"):
        load_project(tmp_path / "damaged")

"""The application's features. Views with equal `order`, and actions with equal `section`, keep
the order of this list."""

from core.models.catalog import get_models
from gui.analysis.attractors import feature as attractors
from gui.analysis.experiments import feature as experiments
from gui.app.desktop import feature as desktop
from gui.models.associator import feature as associator
from gui.models.attention import feature as attention
from gui.models.boltzmann import feature as boltzmann
from gui.models.cortex import feature as cortex
from gui.models.eyeblink import feature as eyeblink
from gui.models.graded import feature as graded
from gui.models.hopfield import feature as hopfield
from gui.models.hopfield.memories import feature as memories
from gui.models.puzzle import feature as puzzle
from gui.models.ring import feature as ring
from gui.models.synapse import feature as synapse
from gui.shell.files import feature as files
from gui.shell.registry import Feature, merge_features
from gui.shell.window import feature as window
from gui.teaching.authoring import feature as authoring
from gui.teaching.export import feature as export
from gui.teaching.gallery import feature as gallery
from gui.teaching.lessons import feature as lessons
from gui.teaching.presenting import feature as presenting
from gui.views import feature as views
from gui.views.canvas import feature as canvas
from gui.views.importing import feature as importing
from gui.views.model_feature import create_model_feature


def create_features() -> Feature:
    return merge_features(
        *map(create_model_feature, get_models()),
        attractors.FEATURE,
        experiments.FEATURE,
        graded.FEATURE,
        associator.FEATURE,
        attention.FEATURE,
        boltzmann.FEATURE,
        cortex.FEATURE,
        eyeblink.FEATURE,
        hopfield.FEATURE,
        memories.FEATURE,
        ring.FEATURE,
        puzzle.FEATURE,
        synapse.FEATURE,
        files.FEATURE,
        window.FEATURE,
        desktop.FEATURE,
        export.FEATURE,
        gallery.FEATURE,
        lessons.FEATURE,
        authoring.FEATURE,
        presenting.FEATURE,
        canvas.FEATURE,
        views.FEATURE,
        importing.FEATURE,
    )


FEATURES = create_features()

"""The classifiers. A new one is a file in this folder and a line here."""

from nircore.classifiers.auto import Auto
from nircore.classifiers.base import Classifier
from nircore.classifiers.elm import Elm
from nircore.classifiers.forest import Forest
from nircore.classifiers.knn import KNN
from nircore.classifiers.lda import LDA
from nircore.classifiers.lssvm import LSSVM
from nircore.classifiers.networks import Autoencoder, BackPropagation, DrugCnn, ImagingCnn, OriginCnn
from nircore.classifiers.plsda import PLSDA
from nircore.classifiers.simca import Simca
from nircore.classifiers.svm import SVM
from nircore.settings import Registry

CLASSIFIERS: Registry[Classifier] = Registry(
    "classifier",
    [
        Auto,
        PLSDA,
        SVM,
        LSSVM,
        LDA,
        KNN,
        Forest,
        Simca,
        OriginCnn,
        ImagingCnn,
        DrugCnn,
        BackPropagation,
        Autoencoder,
        Elm,
    ],
)

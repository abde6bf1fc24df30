"""Other k-means tools, each as a call that returns centroids (k, d) and labels (n,).

faiss and SuperKMeans take only float32. Converting to it is not counted in their time.
"""

import faiss
import numpy as np
import sklearn.cluster
import sklearnex.cluster
from superkmeans import SuperKMeans


def _estimated(estimator, values):
    estimator.fit(values)
    return estimator.cluster_centers_, estimator.labels_


def scikit_learn(values, k, seed=0):
    return _estimated(sklearn.cluster.KMeans(k, n_init=10, random_state=seed), values)


def intelex(values, k):
    return _estimated(sklearnex.cluster.KMeans(k, n_init=10, random_state=0), values)


def scikit_learn_lloyd(values, start, iterations, module=sklearn.cluster):
    estimator = module.KMeans(len(start), init=start, n_init=1, max_iter=iterations, tol=0)
    return _estimated(estimator, values)


def intelex_lloyd(values, start, iterations):
    return scikit_learn_lloyd(values, start, iterations, sklearnex.cluster)


def _faiss(singles, k, start=None, **options):
    kmeans = faiss.Kmeans(singles.shape[1], k, min_points_per_centroid=1, **options)
    kmeans.train(singles, init_centroids=start)
    return kmeans.centroids, kmeans.assign(singles)[1]


def faiss_restarts(singles, k):
    return _faiss(singles, k, nredo=10)


def faiss_lloyd(singles, start, iterations):
    options = {"niter": iterations, "max_points_per_centroid": len(singles)}
    return _faiss(singles, len(start), start.astype(np.float32), **options)


def super_kmeans(singles, k):
    kmeans = SuperKMeans(k, singles.shape[1])
    centroids = kmeans.train(singles)
    return centroids, kmeans.assign(singles, centroids)

"""The release matrix: workloads down, the values of one tag across.

`lanes` lines configurations up, so that those of a lane differ in that tag. `cells` judges each against the
baseline column and against the one before it. `groups` sorts the workloads into groups, and `building` puts
the answer together:

    release_matrix(Inventory.of(project, "releases"), MatrixQuery.read({"by": "database"}))
"""

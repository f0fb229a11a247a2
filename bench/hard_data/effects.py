"""Crossed, nested and correlated effects, and latent traits."""

import math
from random import Random

from ..numerics import dot
from ..variates import bernoulli_logit, correlated_normals, normals
from . import Data, from_one


def crossed_ratings(rng: Random) -> Data:
    n_rows, n_students, n_lecturers, n_departments = 5000, 600, 150, 12
    standard, leniency = normals(rng, n_departments, 0.2), normals(rng, n_students, 0.3)
    department = [lecturer % n_departments for lecturer in range(n_lecturers)]
    quality = [rng.gauss(standard[own], 0.5) for own in department]
    student = rng.choices(range(n_students), k=n_rows)
    lecturer = rng.choices(range(n_lecturers), [rng.lognormvariate(0, 1) for _ in quality], k=n_rows)
    compulsory = [int(rng.random() < 0.4) for _ in range(n_rows)]
    return {
        "N": n_rows,
        "n_students": n_students,
        "n_lecturers": n_lecturers,
        "n_departments": n_departments,
        "student": from_one(student),
        "lecturer": from_one(lecturer),
        "department": from_one(department),
        "compulsory": compulsory,
        "rating": [
            rng.gauss(3.2 - 0.1 * x + leniency[i] + quality[j], 1.1)
            for x, i, j in zip(compulsory, student, lecturer, strict=True)
        ],
    }


def crossed_slopes(rng: Random) -> Data:
    n_subjects, n_items = 48, 40
    by_subject = [correlated_normals(rng, [0.3, 0.1, 0.05], 0.4) for _ in range(n_subjects)]
    by_item = [correlated_normals(rng, [0.12, 0.06], 0.3) for _ in range(n_items)]
    pairs = [(i, j) for i in range(n_subjects) for j in range(n_items) if rng.random() < 0.95]
    conditions = [((i + j) % 2 - 0.5, (i + j) // 2 % 2 - 0.5) for i, j in pairs]
    design = [[1, a, b, a * b] for a, b in conditions]
    ones, first, second = ([row[k] for row in design] for k in range(3))
    return {
        "N": len(pairs),
        "K": 4,
        "n_subjects": n_subjects,
        "n_items": n_items,
        "X": design,
        "subject": [i + 1 for i, _ in pairs],
        "item": [j + 1 for _, j in pairs],
        "subject_x1": ones,
        "subject_x2": first,
        "subject_x3": second,
        "item_x1": ones,
        "item_x2": first,
        "y": [
            rng.lognormvariate(
                dot(x, [6, 0.08, -0.05, 0.03]) + dot(x, by_subject[i]) + dot(x, by_item[j]), 0.3
            )
            for x, (i, j) in zip(design, pairs, strict=True)
        ],
    }


def correlated_growth(rng: Random) -> Data:
    n_children = 120
    own = [correlated_normals(rng, [2, 0.8, 0.25], 0.4) for _ in range(n_children)]
    child = [j for j in range(n_children) for _ in range(rng.randint(3, 10))]
    design = [[1, age, age * age] for age in (rng.uniform(-2, 2) for _ in child)]
    y = [rng.gauss(dot(x, [10, 3, -0.4]) + dot(x, own[j]), 1) for x, j in zip(design, child, strict=True)]
    return {"N": len(child), "J": n_children, "K": 3, "child": from_one(child), "x": design, "y": y}


def nested_classes(rng: Random) -> Data:
    n_schools, n_classes = 60, 240
    by_school = [correlated_normals(rng, [0.8, 0.35], 0.3) for _ in range(n_schools)]
    by_class = normals(rng, n_classes, 0.5)
    classroom = [c for c in range(n_classes) for _ in range(rng.randint(8, 25))]
    school = [c % n_schools for c in classroom]
    design = [normals(rng, 3) for _ in classroom]
    return {
        "N": len(design),
        "K": 3,
        "n_schools": n_schools,
        "n_classes": n_classes,
        "X": design,
        "school": from_one(school),
        "classroom": from_one(classroom),
        "school_x1": [1] * len(design),
        "school_x2": [x[0] for x in design],
        "class_x1": [1] * len(design),
        "y": [
            bernoulli_logit(rng, 0.5 + dot(x, [0.7, -0.3, 0.1]) + dot([1, x[0]], by_school[s]) + by_class[c])
            for x, s, c in zip(design, school, classroom, strict=True)
        ],
    }


def item_response(rng: Random) -> Data:
    n_people, n_items = 200, 20
    ability, ease, sharpness = normals(rng, n_people), normals(rng, n_items), normals(rng, n_items, 0.35)
    pairs = [(i, j) for i in range(n_people) for j in range(n_items)]
    return {
        "N": len(pairs),
        "n_people": n_people,
        "n_items": n_items,
        "person": [i + 1 for i, _ in pairs],
        "item": [j + 1 for _, j in pairs],
        "y": [bernoulli_logit(rng, math.exp(0.2 + sharpness[j]) * (ability[i] + ease[j])) for i, j in pairs],
        **dict.fromkeys(["ease_X", "sharpness_X"], [[1]] * len(pairs)),
        **dict.fromkeys(["person_x1", "item_x1", "item_x2"], [1] * len(pairs)),
    }


def factors(rng: Random) -> Data:
    n_people, n_tests, n_factors = 300, 12, 3
    tests = [
        (p % n_factors, rng.gauss(4, 1), rng.uniform(0.6, 1.2), rng.uniform(0.5, 0.9)) for p in range(n_tests)
    ]
    scores = [correlated_normals(rng, [1] * n_factors, 0.4) for _ in range(n_people)]
    y = [[rng.gauss(nu + loading * score[f], psi) for f, nu, loading, psi in tests] for score in scores]
    return {"N": n_people, "P": n_tests, "F": n_factors, "measures": [test[0] + 1 for test in tests], "y": y}

"""Two small right ports, as lazy factories: each imports only its own framework."""


def torch_tagger():
    from tests.ports import in_torch

    return in_torch.seeded(in_torch.Tagger)


def mindspore_tagger():
    from tests.ports import in_mindspore

    return in_mindspore.Tagger()


def torch_classifier():
    from tests.ports import in_torch

    return in_torch.seeded(in_torch.Classifier)


def mindspore_classifier():
    from tests.ports import in_mindspore

    return in_mindspore.Classifier()

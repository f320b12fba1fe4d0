from oncosift.plugin import assert_conforms


def test_ridge_keeps_the_contract():
    assert_conforms("ridge")

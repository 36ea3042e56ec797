from tenliner.packer.code import Code


def refuse_if_huge(code: Code) -> None:
    pass

"""Works out what is constant, and gives each number its shortest numeral."""

from tenliner.packer.ir import Code, folded


def fold_constants(code: Code) -> Code:
    """`x=2*8+y*1` → `x=16+y`"""
    return code.rewrite(folded)

"""Works out what is constant, and gives each number its shortest numeral."""

from tenliner.packer.ir.code import Code
from tenliner.packer.ir.constant_folding import folded


def fold_constants(code: Code) -> Code:
    return code.rewrite(folded)

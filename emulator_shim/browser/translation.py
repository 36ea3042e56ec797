"""Translates the subset of Python in which SkoolKit's Z80 is written to JavaScript, and refuses any other syntax.

Four kinds of value change their form, to save memory and allocation. `tables.js` has the helpers for them.

- A tuple of two numbers becomes one integer, with the second number in its low byte.
- A tuple of such pairs, which lists an instruction's accesses to memory, is written into an array that is reused.
- A look-up table of nested tuples becomes one flat array, in which each index takes a byte.
- `memory[address]` becomes a call of `memory.read` or `memory.write`, since a 128K's memory is paged.
"""

import ast
from collections.abc import Iterable, Sequence

_OPERATORS: dict[type[ast.AST], str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.BitAnd: "&",
    ast.BitOr: "|",
    ast.BitXor: "^",
    ast.LShift: "<<",
    ast.And: "&&",
    ast.Or: "||",
    # These are the loose comparisons, since Python takes True for 1.
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
}
# An assignment to several targets keeps its values in variables with this prefix.
_TEMPORARY = "$"


class UnknownSyntax(Exception):
    """SkoolKit's source has a construct that the translation does not know."""

    def __init__(self, node: ast.AST) -> None:
        super().__init__(f"cannot translate this to JavaScript: {ast.unparse(node)}")


def translate_table(assignment: ast.stmt) -> str:
    """Translates a module's definition of a look-up table."""
    match assignment:
        case ast.Assign([ast.Name(name)], ast.Subscript(ast.Name(whole), ast.Constant(int(index)))):
            return f"const {name}=subtable({whole},{index});"
        case ast.Assign([ast.Name(name)], value):
            return f"const {name}={_table(value)};"
    raise UnknownSyntax(assignment)


def translate_method(method: ast.FunctionDef) -> str:
    """Translates a method to a function expression. `self` is not a parameter, and must be in its scope."""
    return _function(method, method.args.args[1:])


def _table(node: ast.expr) -> str:
    """Translates a table, a row of one, or one of its entries."""
    match node:
        case ast.Call(ast.Name("tuple"), [ast.GeneratorExp(entry, [ast.comprehension(ast.Name(name), values, [])])]):
            return f"flatten({_values(values)}.map({name}=>{_table(entry)}))"
        case ast.BinOp(ast.Tuple([entry]), ast.Mult(), ast.Constant(int(count))):
            return f"flatten(Array({count}).fill({_table(entry)}))"
        case ast.Tuple(rows) if all(map(_is_a_row, rows)):
            return f"flatten([{','.join(map(_table, rows))}])"
    return _expression(node)


def _is_a_row(node: ast.expr) -> bool:
    match node:
        case ast.Call(ast.Name("tuple")) | ast.BinOp(ast.Tuple()):
            return True
    return False


def _values(node: ast.expr) -> str:
    """Translates what a generator loops over to an array."""
    match node:
        case ast.Tuple(values):
            return f"[{_list(values)}]"
        case ast.Call(ast.Name("range"), [stop]):
            return f"range(0,{_expression(stop)})"
        case ast.Call(ast.Name("range"), arguments):
            return f"range({_list(arguments)})"
    raise UnknownSyntax(node)


def _function(function: ast.FunctionDef, parameters: Sequence[ast.arg]) -> str:
    names = [parameter.arg for parameter in parameters]
    defaults = [f"={_expression(default)}" for default in function.args.defaults]
    defaults = [""] * (len(names) - len(defaults)) + defaults
    heading = ",".join(name + default for name, default in zip(names, defaults, strict=True))
    local_names = sorted(_assigned_names(function.body) - set(names))
    declaration = f"let {','.join(local_names)};" if local_names else ""
    return f"function({heading}){{{declaration}{_block(function.body)}}}"


def _assigned_names(statements: Iterable[ast.stmt]) -> set[str]:
    """Returns the local variables of a function's body, without those of the functions within it."""
    names: set[str] = set()
    for statement in statements:
        match statement:
            case ast.If(_, body, otherwise):
                names |= _assigned_names([*body, *otherwise])
            case ast.For(target, _, body):
                names |= _names_in(target) | _assigned_names(body)
            case ast.Assign(targets):
                names.update(*map(_names_in, targets))
    return names


def _names_in(target: ast.expr) -> set[str]:
    return {part.id for part in _parts(target) if isinstance(part, ast.Name)}


def _block(statements: Iterable[ast.stmt]) -> str:
    return "".join(map(_statement, statements))


def _statement(node: ast.stmt) -> str:
    match node:
        case ast.FunctionDef(name):
            return f"const {name}={_function(node, node.args.args)};"
        case ast.Assign([target], value) if len(_parts(target)) > 1:
            return _unpacking(_parts(target), value)
        case ast.Assign([target], value):
            return _store(target, _expression(value))
        case ast.Assign([ast.Name(name) as first, second], value):
            return _store(first, _expression(value)) + _store(second, name)
        case ast.AugAssign(target, operator, value):
            return _store(target, _expression(ast.BinOp(target, operator, value)))
        case ast.If(test, body, otherwise):
            return f"if({_expression(test)}){{{_block(body)}}}" + (f"else{{{_block(otherwise)}}}" if otherwise else "")
        case ast.For(ast.Tuple(targets), pairs, body, []):
            unpacking = _unpacking(targets, ast.Name("$pair"))
            return f"for(const $pair of {_expression(pairs)}){{{unpacking}{_block(body)}}}"
        case ast.Return(ast.expr() as value):
            return f"return {_expression(value)};"
        case ast.Expr(ast.Call() as call):
            return f"{_expression(call)};"
        case ast.ImportFrom("skoolkit.simtables"):
            # The tables are in scope already.
            return ""
    raise UnknownSyntax(node)


def _parts(node: ast.expr) -> list[ast.expr]:
    """Returns the single values that a tuple or a slice of the registers stands for, or else the node itself."""
    match node:
        case ast.Tuple(elements):
            return [part for element in elements for part in _parts(element)]
        case ast.Subscript(ast.Name("registers") as registers, ast.Slice(first, ast.Constant(int(stop)), None)):
            start = ast.literal_eval(first) if first else 0
            return [ast.Subscript(registers, ast.Constant(index)) for index in range(start, stop)]
    return [node]


def _unpacking(targets: Sequence[ast.expr], value: ast.expr) -> str:
    """Translates an assignment to several targets, from as many values or from a packed pair."""
    values = _parts(value)
    temporaries = [f"{_TEMPORARY}{index}" for index in range(len(values))]
    saving = ",".join(f"{name}={_expression(part)}" for name, part in zip(temporaries, values, strict=True))
    sources = temporaries if len(values) > 1 else [f"{temporaries[0]}>>8", f"{temporaries[0]}&255"]
    if len(sources) != len(targets):
        raise UnknownSyntax(value)
    return f"{{const {saving};{''.join(map(_store, targets, sources))}}}"


def _store(target: ast.expr, value: str) -> str:
    match target:
        case ast.Subscript(ast.Name("memory"), address):
            return f"memory.write({_expression(address)},{value});"
        case ast.Name() | ast.Attribute() | ast.Subscript(ast.Name("registers")):
            return f"{_expression(target)}={value};"
    raise UnknownSyntax(target)


def _list(nodes: Iterable[ast.expr]) -> str:
    return ",".join(map(_expression, nodes))


def _expression(node: ast.expr) -> str:
    """Translates an expression. Every operation gets brackets, as the two languages rank operators differently."""
    match node:
        case ast.Constant(int(number)):
            return str(int(number))
        case ast.Name(name):
            return name
        case ast.Attribute(ast.Call(ast.Name("super"), []), name):
            return f"base.{name}"
        case ast.Attribute(owner, name):
            return f"{_expression(owner)}.{name}"
        case ast.Call(ast.Attribute(ast.Call(ast.Name("bin"), [number]), "count"), [ast.Constant("1")]):
            return f"countBits({_expression(number)})"
        case ast.Call(function, arguments, []):
            return f"{_expression(function)}({_list(arguments)})"
        case ast.Subscript():
            return _subscript(node)
        case ast.Tuple([first, second]) if not isinstance(first, ast.Tuple):
            return f"({_expression(first)}<<8|{_expression(second)})"
        case ast.Tuple(pairs) if all(isinstance(pair, ast.Tuple) for pair in pairs):
            array = f"SCRATCH[{len(pairs)}]"
            stores = (f"{array}[{index}]={_expression(pair)}" for index, pair in enumerate(pairs))
            return f"({','.join(stores)},{array})"
        case ast.Tuple([ast.Tuple(), *_] as elements) | ast.List(elements):
            return f"[{_list(elements)}]"
        case ast.Starred(array):
            return f"...{_expression(array)}"
        case ast.UnaryOp(ast.USub(), operand):
            return f"(-{_expression(operand)})"
        case ast.BinOp():
            return _binary_operation(node)
        case ast.BoolOp(operator, operands):
            return f"({_operator(operator, node).join(map(_expression, operands))})"
        case ast.Compare(left, [ast.In()], [ast.Tuple(choices)]):
            return f"[{_list(choices)}].includes({_expression(left)})"
        case ast.Compare():
            return _comparison(node)
        case ast.IfExp(test, if_true, if_false):
            return f"({_expression(test)}?{_expression(if_true)}:{_expression(if_false)})"
    raise UnknownSyntax(node)


def _subscript(node: ast.Subscript) -> str:
    match node:
        case ast.Subscript(ast.Name("memory"), address):
            return f"memory.read({_expression(address)})"
        # In a table of several dimensions, a constant as the last index picks one half of a pair.
        case ast.Subscript(ast.Subscript() as pair, ast.Constant(0)):
            return f"({_subscript(pair)}>>8)"
        case ast.Subscript(ast.Subscript() as pair, ast.Constant(1)):
            return f"({_subscript(pair)}&255)"
    table = node.value
    index = _expression(node.slice)
    shift = 0
    while isinstance(table, ast.Subscript):
        shift += 8
        index = f"{_expression(table.slice)}<<{shift}|{index}"
        table = table.value
    return f"{_expression(table)}[{index}]"


def _binary_operation(node: ast.BinOp) -> str:
    """Python's `%` and `//` round down. So do a mask and a shift, while JavaScript's own `%` rounds towards 0."""
    left = _expression(node.left)
    match node.op, node.right:
        case ast.Mod(), ast.Constant(int(divisor)) if divisor.bit_count() == 1:
            return f"({left}&{divisor - 1})"
        case ast.FloorDiv(), ast.Constant(int(divisor)) if divisor.bit_count() == 1:
            return f"({left}>>{divisor.bit_length() - 1})"
        case ast.Mod(), ast.Name("frame_duration"):
            # It divides the time, which is never negative.
            return f"({left}%frame_duration)"
    return f"({left}{_operator(node.op, node)}{_expression(node.right)})"


def _comparison(node: ast.Compare) -> str:
    """Translates a comparison, or a chain of them such as `a < b < c`."""
    operands = [_expression(operand) for operand in (node.left, *node.comparators)]
    tests = (f"{operands[index]}{_operator(sign, node)}{operands[index + 1]}" for index, sign in enumerate(node.ops))
    return f"({'&&'.join(tests)})"


def _operator(operator: ast.AST, node: ast.expr) -> str:
    if type(operator) not in _OPERATORS:
        raise UnknownSyntax(node)
    return _OPERATORS[type(operator)]

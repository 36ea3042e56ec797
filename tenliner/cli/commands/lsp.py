import click


@click.command("lsp")
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False, help="Some editors always pass this.")
def command() -> None:
    """Serve an editor by the Language Server Protocol, on standard input and output.

    An editor starts this by itself, to show errors and the budget as you type.

    \b
    Example:
      tenliner lsp
    """
    from tenliner.lsp.server import serve

    serve()

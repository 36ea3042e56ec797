from tenliner.cli import main

main()

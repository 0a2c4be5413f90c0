from abml.cli.app import main

main()

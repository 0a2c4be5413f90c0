from abml.cli.process import run

run()

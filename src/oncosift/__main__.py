from oncosift.cli import main

main(prog_name="oncosift")

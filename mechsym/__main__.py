from mechsym.cli import main

main(prog_name="mechsym")

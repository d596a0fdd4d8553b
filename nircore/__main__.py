from nircore.cli import main

main()

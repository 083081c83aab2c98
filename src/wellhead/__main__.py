from wellhead.cli import main

main()

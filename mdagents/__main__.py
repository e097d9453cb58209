from mdagents.cli import main

main()

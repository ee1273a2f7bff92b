from trueup.cli.app import main

main()

from beachlapse.cli import main

main()

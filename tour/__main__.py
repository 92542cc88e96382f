from tour.cli import main

main()

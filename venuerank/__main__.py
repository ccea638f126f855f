from venuerank.cli import main

main()

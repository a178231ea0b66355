from sheetgain.cli import main

main()

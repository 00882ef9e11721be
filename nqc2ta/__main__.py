from nqc2ta.command import main

main()

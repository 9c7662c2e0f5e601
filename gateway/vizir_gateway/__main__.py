from vizir_gateway.cli import main

main()

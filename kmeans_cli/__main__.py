from kmeans_cli.main import main

main(prog_name="kmeans")

"""What any program needs: errors, files, processes, HTTP, downloads and secrets."""

@"%~dp0python\python.exe" -I -B -m mlab %*

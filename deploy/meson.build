subdir('client')
install_data('layout/huge_code.c', install_dir: data_dir)

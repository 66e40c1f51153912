subdir('client')
install_data('layout/huge_code.c', install_dir: data_dir)
install_data(
  'apparmor/fetchline-worker',
  'apparmor/install-profile',
  install_dir: data_dir / 'apparmor',
)

! RUN: rm -f %t.profile && %weftfc -O2 --weft-profile-generate=%t.profile %s -o %t && %t
! RUN: weft explain %s --profile %t.profile | FileCheck %s
! RUN: %weftfc --weft-profile-use=%t.profile %s %agrees_with_gfortran
program hot
  implicit none
  real(8), allocatable :: a(:, :)
  integer :: i, j, n
  n = 600 + command_argument_count()
  allocate(a(n, n))
  if (n > 600) then
    do j = 1, n
      a(:, j) = sqrt(dble(j))
    end do
  end if
  ! CHECK: f90:[[@LINE+1]]:3: remark: parallel: {{.*}}% of the time, 600 iterations on average
  do j = 1, n
    do i = 1, n
      a(i, j) = sqrt(dble(i))/j
    end do
  end do
  ! CHECK: f90:11:5: remark: serial: the profile shows that it never runs
  print *, a(7, 9)
end program

! Hazard: gfortran rounds a constant power once, and Flang after each multiplication.
program powers
  implicit none
  real(8), parameter :: small = 0.7_8**13, table(2) = [1.1_8**9, 0.3_8**(-7)]
  real(8) :: a(200000), b(200000), c(200000)
  integer :: i
  do i = 1, size(a)
    a(i) = i*small/3
  end do
  do i = 1, size(a)
    b(i) = i*0.9**11/(1.3_8**17)
  end do
  do i = 1, size(a)
    c(i) = i/table(1 + mod(i, 2))
  end do
  print '(4z17)', a(3), b(1), c(1), c(2)
end program

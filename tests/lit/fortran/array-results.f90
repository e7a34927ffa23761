! Functions that return arrays of constant shape are inlined into loops.
! RUN: %weftfc %s %agrees_with_gfortran
! RUN: %weftfc --weft-schedule=reverse %s %agrees_with_gfortran
! RUN: weft explain %s | FileCheck %s
! RUN: weft translate %s -o %t.f90
! RUN: gfortran -O2 -ffp-contract=off -fopenmp -J %modules %t.f90 -o %t.omp && %t.omp | diff %t.expected -
module vectors
  implicit none
contains
  function cross(a, b) result(c)
    real(8), intent(in) :: a(3), b(3)
    real(8) :: c(0:2)
    c(0) = a(2)*b(3) - a(3)*b(2)
    c(1) = a(3)*b(1) - a(1)*b(3)
    c(2) = a(1)*b(2) - a(2)*b(1)
  end function
end module

program turn
  use vectors
  implicit none
  integer, parameter :: n = 50000
  real(8) :: v(3, n), axis(3), block(2, 2)
  real(8), allocatable :: blocks(:, :, :)
  integer :: i
  allocate (blocks(2, 2, n))
  axis = [0.1d0, 0.2d0, 0.7d0]
  v = 1
  ! CHECK: [[@LINE+1]]:3: remark: parallel
  do i = 1, n
    v(1, i) = i/7d0
    v(:, i) = cross(v(:, i), axis)
  end do
  ! CHECK: [[@LINE+1]]:3: remark: parallel: gives each {{.*}} its own 'block'
  do i = 1, n
    block = v(2, i)/3
    blocks(:, :, i) = block
  end do
  print *, sum(v), sum(blocks), block
end program

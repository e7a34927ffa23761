! Array statements, and what `weft explain` says in Fortran's terms.
! RUN: %weftfc %s %agrees_with_gfortran
! RUN: %weftfc --weft-schedule=reverse %s %agrees_with_gfortran
! RUN: weft explain %s | FileCheck %s
! RUN: weft translate %s -o %t.f90 && FileCheck %s --check-prefix=OPENMP < %t.f90
! RUN: gfortran -O2 -ffp-contract=off -fopenmp -J %modules %t.f90 -o %t.omp && %t.omp | diff %t.expected -
! RUN: weft translate --tuned %s -o %t.tuned.f90 -- -O2
! RUN: gfortran -O2 -ffp-contract=off -J %modules %t.tuned.f90 %t.tuned.kernels.c -o %t.two && %t.two | diff %t.expected -
! RUN: weft print --as=fortran %s | FileCheck %s --check-prefix=PRINT
module examples
  implicit none
contains
  subroutine fused(n, a, b)
    integer :: n
    real(8) :: a(n, n), b(n, n), t(n, n)
    ! CHECK: [[@LINE+1]]:5: remark: parallel: keeps 't' in a register
    t = a/3
    ! CHECK: [[@LINE+1]]:5: remark: parallel: fused with the loop before
    b = t*t + b
    ! CHECK: [[@LINE+1]]:5: remark: parallel
    where (b > 2) a = b/7
  end subroutine

  subroutine shifted(a, size)
    real(8) :: a(0:, :)
    integer :: size, i, j
    ! CHECK: [[@LINE+1]]:5: remark: parallel
    a(1:size, :) = a(0:size - 1, :)/3 + 1
    ! OPENMP:      ! The comment stays.
    ! OPENMP:      !$omp parallel do
    ! OPENMP-NEXT: do j = 1, size
    ! OPENMP:      a(i, j) = a(i, j) / 3.0_8 + a(i - 1, j)
    ! PRINT:      subroutine shifted(a, size)
    ! PRINT:      do j = 1, size
    ! PRINT:      a(i, j) = a(i, j) / 3.0_8 + a(i - 1, j)
    ! CHECK: [[@LINE+2]]:5: remark: parallel
    ! The comment stays.
    do j = 1, size
      do i = 1, size
        a(i, j) = a(i, j)/3 + a(i - 1, j)
      end do
    end do
  end subroutine

  subroutine obstacles(n, a, at, total)
    integer :: n, i, at(n)
    real(8) :: a(-2:n), total
    ! CHECK: [[@LINE+1]]:5: remark: serial: 'a(i - 2)' on line [[@LINE+2]] reads what 'a(i)' on line [[@LINE+2]] wrote 2 iterations earlier
    do i = 1, n
      a(i) = a(i - 2)/3 + 1
    end do
    ! CHECK: [[@LINE+1]]:5: remark: serial: the floating-point sum 'total' must keep its order
    do i = 1, n
      total = total + a(i)
    end do
    ! CHECK: [[@LINE+1]]:5: note: {{.*}}put '!$weft independent'
    do i = 1, n
      a(at(i)) = a(at(i))/3
    end do
    ! CHECK: [[@LINE+2]]:5: remark: parallel
    !$weft independent
    do i = 1, n
      a(at(i)) = a(at(i))/3
    end do
    ! CHECK: [[@LINE+2]]:5: remark: serial: '!$weft serial' excludes it
    !$weft serial
    do i = 1, n
      a(i) = a(i)/3
    end do
    ! CHECK: [[@LINE+1]]:5: remark: serial: it holds input or output
    do i = 1, n, n/2
      print *, a(i)
    end do
  end subroutine

  pure subroutine in_pure(a, factor)
    real(8), intent(inout) :: a(:, :)
    real(8), intent(in), optional :: factor
    integer :: i, j
    ! CHECK: [[@LINE+1]]:5: remark: parallel
    do concurrent (i = 1:size(a, 1), j = 1:size(a, 2))
      if (present(factor)) a(i, j) = a(i, j)*factor
      a(i, j) = a(i, j)/3
    end do
  end subroutine
end module

program main
  use examples
  implicit none
  integer, parameter :: n = 500
  real(8), allocatable :: a(:, :), b(:, :)
  real(8) :: total = 0
  integer :: i, j
  allocate (a(n, n), b(n, n))
  forall (i = 1:n, j = 1:n) a(i, j) = mod(i*j, 97)/9.0_8
  b = transpose(a)
  call fused(n, a, b)
  call shifted(a(2:, 3:), n - 2)
  call shifted(b(::2, :), n/2 - 1)
  call obstacles(n*n - 3, a, [(i, i = n*n - 3, 1, -1)], total)
  call in_pure(a, 1.5_8)
  call in_pure(b)
  print *, total, sum(a), sum(b), maxval(a), count(a > b)
end program

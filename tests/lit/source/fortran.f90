! The passes in Fortran. Statements that do not change keep their text and comments.
! DEFINE: %{check} = -o %t.f90 && gfortran -fopenmp %t.f90 -o %t && %t | diff %t.expected - && grep -v '^!' %t.f90 | FileCheck %s --check-prefix
! RUN: gfortran %s -o %t.old && %t.old > %t.expected
! RUN: weft translate %s -p distribute %{check}=SPLIT
! RUN: weft translate %s -p allen-kennedy %{check}=MARK
! RUN: weft translate %s -p interchange %{check}=SWAP
! RUN: weft translate %s -p unroll %{check}=UNROLL
! RUN: weft translate %s -p hoist-invariants,scalarize %{check}=HOIST
! RUN: weft translate %s -p forward-substitute,eliminate-dead-code %{check}=DEAD
! RUN: weft translate %s -p isolate-statement %{check}=ISOLATE
! RUN: weft translate %s -p inline %{check}=INLINE
! RUN: not weft translate %s -p reverse:line=19 2>&1 | FileCheck %s --check-prefix=REFUSED
subroutine work(n, a, b, c, s)
  implicit none
  integer :: n, i, j, m
  real(8) :: a(n), b(n), c(n, n), s
  m = n - 1
  ! Two streams.
  do i = 2, m
    a(i) = A(i-1) + 1   ! a recurrence
    if (i > 3) b(i) = 2*a(i)
  end do
  do i = 1, n
    do j = 1, n
      b(i) = b(i) + c(i, j)*(s + 1)
    end do
  end do
  call bump(a(1), s)
end subroutine

subroutine bump(x, amount)
  real(8) :: x, amount
  x = x + amount
end subroutine

program main
  real(8) :: a(9) = 1, b(9) = 2, c(9, 9) = 3
  call work(9, a, b, c, 0.5d0)
  print *, sum(a), sum(b)
end program

! SPLIT:      Two streams.
! SPLIT-NEXT: do i = 2, m
! SPLIT-NEXT:   a(i) = A(i-1) + 1   ! a recurrence
! SPLIT-NEXT: end do
! SPLIT-NEXT: do i = 2, m
! SPLIT-NEXT:   if (i > 3) b(i) = 2*a(i)
! MARK:       !$omp simd
! MARK:       !$omp parallel do private(j)
! SWAP:       do j = 1, n
! SWAP-NEXT:    do i = 1, n
! UNROLL:     do i = 2, m - 3, 4
! UNROLL:     a(i + 3) = a(i + 2) + 1
! UNROLL:     do i = i, m
! HOIST:      invariant{{.*}} = s + 1
! HOIST:      b_value{{.*}} = b_value{{.*}} + c(i, j) * invariant
! DEAD-NOT:   m = n - 1
! DEAD:       do i = 2, n - 1
! ISOLATE:    b_copy{{.*}}(
! INLINE:     a(1) = a(1) + s
! REFUSED:    'reverse' is refused here: flow dependence: 'a(i - 1)' on line 20 reads what 'a(i)' on line 20 wrote

! Hazard: -fopenmp would move these arrays to the stack, and a worker's stack is smaller still.
program large
  implicit none
  integer, volatile :: given = 40
  real(8) :: total
  integer :: j
  real(8) :: results(40)
  call fill(total, 1)
  call fill(total, 2)
  do j = 1, given
    call automatic(1500000 + 0*given, j, results(j))
  end do
  print *, total, sum(results)
end program

subroutine fill(total, round)
  implicit none
  real(8) :: total, big(3000, 3000)
  integer :: round, i, j
  if (round == 1) big = 1
  do j = 1, 3000
    do i = 1, 3000
      big(i, j) = big(i, j)/3 + mod(i + j, 7)
    end do
  end do
  total = sum(big)
end subroutine

subroutine automatic(n, key, answer)
  implicit none
  integer :: n, key, i
  real(8) :: answer, work(n)
  do i = 1, n
    work(i) = mod(i + key, 13)/3.0_8
  end do
  answer = work(key) + work(n - key)
end subroutine

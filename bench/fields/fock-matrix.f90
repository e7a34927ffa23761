! Quantum chemistry: transforms two-electron integrals to another basis, and builds a Fock matrix.
program fock
  implicit none
  integer, parameter :: n = 52
  real(8), allocatable :: g(:, :, :, :), t(:, :, :, :)
  real(8) :: c(n, n), d(n, n), f(n, n)
  integer :: p, q, r, s, pass
  allocate (g(n, n, n, n), t(n, n, n, n))
  do q = 1, n
    do p = 1, n
      c(p, q) = 1d0 / (1 + abs(p - q) + 0.1d0 * p)
      d(p, q) = 1d0 / (p + q)
    end do
  end do
  do concurrent (p = 1:n, q = 1:n, r = 1:n, s = 1:n)
    g(p, q, r, s) = d(p, q) * d(r, s) + c(p, r)
  end do
  do pass = 1, 2
    call quarter(g, t)
    call quarter(t, g)
  end do
  do pass = 1, 8
    f = 0
    do p = 1, n
      do q = 1, n
        do r = 1, n
          do s = 1, n
            f(p, q) = f(p, q) + d(r, s) * (g(p, q, r, s) - 0.5d0 * g(p, r, q, s))
          end do
        end do
      end do
    end do
    d = 0.9d0 * d + 0.1d0 * f / maxval(f)
  end do
  print *, sum(f * d)
contains
  subroutine quarter(from, to)
    real(8), intent(in) :: from(n, n, n, n)
    real(8), intent(out) :: to(n, n, n, n)
    integer :: a, i, j, k, l
    do a = 1, n
      do l = 1, n
        do k = 1, n
          do j = 1, n
            to(j, k, l, a) = 0
            do i = 1, n
              to(j, k, l, a) = to(j, k, l, a) + c(i, a) * from(i, j, k, l)
            end do
          end do
        end do
      end do
    end do
  end subroutine
end program

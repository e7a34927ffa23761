! Element stiffness matrices of quadrilaterals by Gauss quadrature, applied to a field.
program elements
  implicit none
  integer, parameter :: m = 300, ne = m * m, nn = (m + 1)**2
  real(8) :: xy(2, nn), u(nn), r(nn), ke(4, 4), xe(2, 4)
  real(8), allocatable :: stiffness(:, :, :)
  integer :: nodes(4, ne), e, i, j, it
  allocate (stiffness(4, 4, ne))
  do i = 1, nn
    xy(1, i) = mod(i - 1, m + 1) + 0.01d0 * mod(i, 7)
    xy(2, i) = (i - 1) / (m + 1) + 0.01d0 * mod(i, 5)
    u(i) = mod(i, 13)
  end do
  do e = 1, ne
    i = e + (e - 1) / m
    nodes(:, e) = [i, i + 1, i + m + 2, i + m + 1]
  end do
  do it = 1, 25
    do e = 1, ne
      do i = 1, 4
        xe(:, i) = xy(:, nodes(i, e))
      end do
      call quad(xe, ke)
      stiffness(:, :, e) = ke
    end do
    r = 0
    do e = 1, ne
      do j = 1, 4
        do i = 1, 4
          r(nodes(i, e)) = r(nodes(i, e)) + stiffness(i, j, e) * u(nodes(j, e))
        end do
      end do
    end do
    xy(1, :) = xy(1, :) + 1d-4 * r
  end do
  print *, sum(r * r)
contains
  subroutine quad(x, k)
    real(8), intent(in) :: x(2, 4)
    real(8), intent(out) :: k(4, 4)
    real(8), parameter :: g(3) = [-0.7745966692414834d0, 0d0, 0.7745966692414834d0], w(3) = [5d0, 8d0, 5d0] / 9
    real(8) :: dn(2, 4), jac(2, 2), b(2, 4), det
    integer :: p, q, a, c
    k = 0
    do p = 1, 3
      do q = 1, 3
        dn(1, :) = 0.25d0 * [g(q) - 1, 1 - g(q), 1 + g(q), -1 - g(q)]
        dn(2, :) = 0.25d0 * [g(p) - 1, -1 - g(p), 1 + g(p), 1 - g(p)]
        do a = 1, 2
          do c = 1, 2
            jac(a, c) = sum(dn(a, :) * x(c, :))
          end do
        end do
        det = jac(1, 1) * jac(2, 2) - jac(1, 2) * jac(2, 1)
        b(1, :) = (jac(2, 2) * dn(1, :) - jac(1, 2) * dn(2, :)) / det
        b(2, :) = (jac(1, 1) * dn(2, :) - jac(2, 1) * dn(1, :)) / det
        do a = 1, 4
          k(:, a) = k(:, a) + w(p) * w(q) * det * (b(1, :) * b(1, a) + b(2, :) * b(2, a))
        end do
      end do
    end do
  end subroutine
end program
